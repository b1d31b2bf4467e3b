//! Drops the functions with which a component frees its answers.
//!
//! An instance ends with its one call, so freeing is wasted, and so is looking those functions up
//! for every instance. Nobody can tell that they did not run, since they may call no import.

use anyhow::Context;
use wasm_encoder::{
    CanonicalFunctionSection, Component, RawSection,
    reencode::{ReencodeComponent, RoundtripReencoder},
};
use wasmparser::{CanonicalFunction, CanonicalOption, Parser, Payload};

/// Fails for a component that is malformed, or whose inner components may call it many times.
pub fn strip(wasm: &[u8]) -> anyhow::Result<Vec<u8>> {
    let mut component = Component::new();
    let mut depth = 0;
    for payload in Parser::new(0).parse_all(wasm) {
        match (payload?, depth) {
            (Payload::Version { .. }, _) => depth += 1,
            (Payload::End(_), _) => depth -= 1,
            (Payload::ModuleSection { .. }, 2..) => anyhow::bail!("it is composed"),
            (Payload::ComponentCanonicalSection(functions), 1) => {
                let mut section = CanonicalFunctionSection::new();
                for function in functions {
                    RoundtripReencoder.parse_component_canonical(&mut section, bare(function?))?;
                }
                component.section(&section);
            }
            (other, 1) => {
                let (id, range) = other.as_section().context("not a section")?;
                let data = wasm.get(range).context("it is cut short")?;
                component.section(&RawSection { id, data });
            }
            _ => {}
        }
    }
    Ok(component.finish())
}

fn bare(mut function: CanonicalFunction) -> CanonicalFunction {
    if let CanonicalFunction::Lift { options, .. } = &mut function {
        let is_kept = |option: &CanonicalOption| !matches!(option, CanonicalOption::PostReturn(_));
        *options = options.iter().copied().filter(is_kept).collect();
    }
    function
}

#[cfg(test)]
mod tests {
    use wasm_encoder::ComponentSectionId;

    use super::*;

    const PLUGIN: &[u8] = include_bytes!("../../builtin/meal-planner.wasm");

    /// How many functions the component lifts, and how many of them free their answers.
    fn lifts(wasm: &[u8]) -> (usize, usize) {
        let (mut all, mut freeing) = (0, 0);
        for payload in Parser::new(0).parse_all(wasm) {
            if let Payload::ComponentCanonicalSection(functions) = payload.unwrap() {
                for function in functions.into_iter().map(Result::unwrap) {
                    all += usize::from(matches!(function, CanonicalFunction::Lift { .. }));
                    freeing += usize::from(bare(function.clone()) != function);
                }
            }
        }
        (all, freeing)
    }

    #[test]
    fn a_plugin_keeps_its_functions_and_frees_nothing() {
        assert_eq!(lifts(PLUGIN), (5, 5));
        assert_eq!(lifts(&strip(PLUGIN).unwrap()), (5, 0));
    }

    #[test]
    fn a_composed_or_truncated_component_is_left_alone() {
        let mut composed = Component::new();
        composed.section(&RawSection {
            id: ComponentSectionId::Component.into(),
            data: PLUGIN,
        });
        assert!(strip(&composed.finish()).is_err());
        assert!(strip(&PLUGIN[..PLUGIN.len() / 2]).is_err());
    }
}

//! From values to a URI, as RFC 6570 says.

use super::{
    escapes::encode,
    parse::{Operator, Part, Variable},
};

pub fn expand(parts: &[Part], values: &[(String, String)]) -> String {
    let mut uri = String::new();
    for part in parts {
        match part {
            Part::Literal(text) => encode(&mut uri, text, true),
            Part::Expression(operator, variables) => {
                let mut lead = operator.first();
                for variable in variables {
                    let items = items(*operator, variable, values);
                    let group = if variable.explode { 1 } else { usize::MAX };
                    for items in items.chunks(group) {
                        uri.push_str(lead);
                        lead = operator.separator();
                        write(&mut uri, *operator, variable, items);
                    }
                }
            }
        }
    }
    uri
}

/// A name that is given several times is a list.
fn items<'v>(op: Operator, variable: &Variable, values: &'v [(String, String)]) -> Vec<&'v str> {
    let given = values.iter().filter(|(name, _)| *name == variable.name);
    if variable.explode && op == Operator::Path {
        given.flat_map(|(_, path)| path.split('/')).collect()
    } else {
        given.map(|(_, value)| variable.cut(value)).collect()
    }
}

fn write(uri: &mut String, operator: Operator, variable: &Variable, items: &[&str]) {
    if operator.is_named() {
        uri.push_str(&variable.name);
        if operator.is_query() || items != [""] {
            uri.push('=');
        }
    }
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            uri.push(',');
        }
        encode(uri, item, operator.keeps_reserved());
    }
}

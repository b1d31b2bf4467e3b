//! Writes the table of the folder in the first argument to the file in the second.

fn main() -> anyhow::Result<()> {
    let [_, folder, file] = &Vec::from_iter(std::env::args_os())[..] else {
        anyhow::bail!("usage: table FOLDER FILE");
    };
    Ok(std::fs::write(
        file,
        prompthost_pack::table(folder.as_ref())?,
    )?)
}

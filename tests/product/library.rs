//! The public library.

use spillscope::{Compiler, EditError, Options, Severity, Stage, Target};

use crate::folder::{Folder, example, fragment};

fn compiler() -> Compiler {
    Compiler::new(Options::new().target("a630".parse().unwrap()))
}

#[test]
fn it_gives_what_the_command_gives() {
    let folder = Folder::with(&[("lit.frag", &example("lit.frag"))]);
    let (compilation, record) = (compiler().compile(folder.path("lit.frag")), folder.record("lit.frag"));
    let [program] = compilation.programs() else { panic!("{compilation:?}") };
    assert_eq!((program.entry(), program.stage()), ("main", Stage::Fragment));
    assert_eq!(record["code"], hex::encode(program.code()));
    assert_eq!(record["registers"], program.figures().registers);
    let listed: Vec<u8> = program.listing().into_iter().flat_map(|word| word.bytes).collect();
    assert!(!listed.is_empty() && program.code().starts_with(&listed));
}

#[test]
fn instructions_and_costs_point_at_their_lines() {
    let mut compiler = compiler();
    compiler.set_file("a.frag", fragment("void main() {\ncolour = vec4(sqrt(uv.x));\n}"));
    let program = compiler.compile("a.frag").programs()[0].clone();
    let root = program.listing().into_iter().find(|word| word.text.contains("sqrt")).unwrap();
    assert_eq!((root.sources[0].line, root.sources[0].column), (5, 15));
    assert!(root.fields.iter().any(|field| field.meaning == "sqrt"));
    assert!(program.lines().iter().any(|line| line.number == 5 && line.instructions > 0 && line.pressure.is_some()));
}

#[test]
fn the_disk_is_read_again_only_on_reload() {
    let shader = fragment("#include \"tint.glsl\"\nvoid main() { colour = TINT; }");
    let folder = Folder::with(&[("a.frag", &shader)]);
    let mut compiler = compiler();
    let broken = compiler.compile(folder.path("a.frag"));
    folder.write("tint.glsl", "#define TINT vec4(1.0)");
    assert!(compiler.compile(folder.path("a.frag")).has_errors());
    assert_eq!(compiler.reload(), [folder.path("tint.glsl")]);
    assert_eq!(compiler.compile(folder.path("a.frag")).diagnostics(), []);
    assert_eq!((broken.diagnostics()[0].severity, broken.diagnostics()[0].location.line), (Severity::Error, 4));
}

#[test]
fn wrong_calls_say_what_is_wrong() {
    let mut compiler = compiler();
    assert_eq!(compiler.edit_file("a.frag", 0..0, ""), Err(EditError::NotSet));
    compiler.set_file("a.frag", "é");
    assert_eq!(compiler.edit_file("a.frag", 0..1, ""), Err(EditError::BadRange));
    assert_eq!(compiler.compile("missing.frag").diagnostics()[0].code, "unreadable");
    assert!("Adreno 630".parse::<Target>().unwrap_err().to_string().contains("`a630`"));
}

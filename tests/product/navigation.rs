//! Getting around the source through the server.

use serde_json::json;

use crate::client::{Client, strings};
use crate::folder::fragment;

const A: &str = "a.frag";
const LIBRARY: &str = "struct Light { vec3 towards; float power; };\nfloat shade(Light light, vec3 normal) { return dot(light.towards, normal); }";
const BODY: &str = "#include \"light.glsl\"
uniform Light sun;
#if 0
left out
#endif
void main() {
    vec3 normal = normalize(uv.xyx);
    float side = cos(uv.y);
    colour = vec4(shade(sun, normal) * side);
}";

fn client() -> Client {
    Client::on(&[(A, &fragment(BODY)), ("light.glsl", LIBRARY)])
}

#[test]
fn definitions_are_found_in_included_files() {
    let mut client = client();
    let found = client.ask_at("definition", A, "sh|ade(");
    assert_eq!(
        (&found["uri"], &found["range"]["start"]),
        (&json!(client.uri("light.glsl")), &json!({"line": 1, "character": 6}))
    );
    assert_eq!(client.ask_at("definition", A, "li|ght.glsl")["uri"], client.uri("light.glsl"));
}

#[test]
fn renaming_changes_one_symbol_and_no_other_of_its_name() {
    let mut client = client();
    assert_eq!(client.ask_at("references", A, "nor|mal =").as_array().unwrap().len(), 2);
    let edit = client.ask("rename", A, json!({"position": client.cursor(A, "nor|mal ="), "newName": "n"}));
    assert_eq!(edit["changes"].as_object().unwrap().len(), 1);
    client.apply(A, &edit);
    assert!(client.text(A).contains("vec3 n = normalize(") && client.text(A).contains("shade(sun, n)"));
    let built_in =
        json!({"textDocument": {"uri": client.uri(A)}, "position": client.cursor(A, "co|s("), "newName": "n"});
    assert_eq!(client.reply("textDocument/rename", built_in)["error"]["message"], "`cos` cannot be renamed");
}

#[test]
fn members_and_signatures_are_offered_in_half_typed_code() {
    let mut client = client();
    client.replace(A, "cos(uv.y);", "shade(sun, sun.");
    assert_eq!(strings(&client.ask_at("completion", A, "sun, sun.|"), "/label"), ["towards", "power"]);
    let help = client.ask_at("signatureHelp", A, "sun, su|n.");
    assert_eq!(
        (&help["activeParameter"], help["signatures"][0]["parameters"].as_array().unwrap().len()),
        (&json!(1), 2)
    );
}

#[test]
fn the_outline_has_the_documents_own_declarations() {
    assert_eq!(strings(&client().ask("documentSymbol", A, json!({})), "/name"), ["uv", "colour", "sun", "main"]);
}

#[test]
fn a_variables_live_range_is_highlighted() {
    let highlights = client().ask_at("documentHighlight", A, "nor|mal =");
    let range = &highlights.as_array().unwrap().iter().find(|it| it["kind"] == 1).unwrap()["range"];
    assert_eq!((&range["start"]["line"], &range["end"]["line"]), (&json!(9), &json!(11)));
}

#[test]
fn inactive_lines_are_dimmed() {
    assert_eq!(client().ask("textDocument/semanticTokens/full", A, json!({}))["data"], json!([6, 0, 8, 0, 0]));
}

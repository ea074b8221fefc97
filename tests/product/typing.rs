//! Whatever is typed, the server answers, and its answers are those of a fresh compilation.

use serde_json::{Value, json};

use crate::client::{Client, position};
use crate::folder::example;

fn assert_is_fresh(client: &mut Client, name: &str) {
    let anonymous = |mut record: Value| {
        assert!(record["internal"].is_null(), "{record}");
        record["file"].take();
        record
    };
    let served: Vec<_> = client.stats(name).as_array().unwrap().iter().cloned().map(anonymous).collect();
    client.folder.write(&format!("fresh/{name}"), client.text(name));
    let fresh = client.folder.run(&format!("stats fresh/{name} --target a630 --format json --code")).json();
    assert_eq!(served, fresh.into_iter().map(anonymous).collect::<Vec<_>>(), "{}", client.text(name));
}

fn ask_everything(client: &mut Client, name: &str, offset: usize) {
    let context = json!({"includeDeclaration": true, "triggerKind": 1, "isRetrigger": false});
    let at = json!({"position": position(client.text(name), offset), "context": context});
    for method in
        ["hover", "completion", "signatureHelp", "definition", "references", "documentHighlight", "documentSymbol"]
    {
        client.ask(method, name, at.clone());
    }
    client.hints(name);
    client.lenses(name);
}

#[test]
fn each_example_typed_a_character_at_a_time() {
    for name in ["blur.frag", "denoise.frag", "lit.frag", "skinned.vert", "spill.comp"] {
        type_in(name, &example(name));
    }
}

fn type_in(name: &str, text: &str) {
    let mut client = Client::on(&[(name, "")]);
    for (offset, letter) in text.char_indices() {
        client.splice(name, offset..offset, &letter.to_string());
        if offset % 5 == 0 {
            ask_everything(&mut client, name, offset);
        }
    }
    assert_is_fresh(&mut client, name);
}

#[test]
fn random_edits_with_crlf_and_wide_characters() {
    const PIECES: [&str; 14] =
        ["\r\n", "\n", "🙂", "/* é */", "//", "{", "}", "(", ";", " * 2.0", "#if 0\r\n", "\"", ".", "sum"];
    let (name, text) = ("blur.frag", example("blur.frag").replace('\n', "\r\n"));
    let mut client = Client::on(&[(name, &text)]);
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..120 {
        let now = client.text(name);
        // The protocol has no position between the two halves of a CRLF.
        let boundary =
            |at: usize| now.floor_char_boundary(at) - usize::from(now[..now.floor_char_boundary(at)].ends_with('\r'));
        let start = boundary(random.usize(..=now.len()));
        let end = boundary(start + random.usize(..4)).max(start);
        client.splice(name, start..end, PIECES[random.usize(..PIECES.len())]);
        ask_everything(&mut client, name, start);
        if round % 3 == 2 {
            assert_is_fresh(&mut client, name);
            client.splice(name, 0..client.text(name).len(), &text);
        }
    }
}

//! Code actions: each gives the figures in its title, and none narrows what must stay precise.

use serde_json::{Value, json};

use crate::client::Client;
use crate::folder::{Folder, example, fragment};

const A: &str = "a.frag";

fn titles(actions: &[Value]) -> Vec<&str> {
    actions.iter().map(|action| action["title"].as_str().unwrap()).collect()
}

/// Applies each action to a fresh copy, checks its title, and returns the texts that they gave.
fn apply_each(name: &str, text: &str) -> Vec<(String, String)> {
    let mut client = Client::on(&[(name, text)]);
    let before = client.stats(name)[0].take();
    let actions = client.actions(name);
    let apply = |action: &Value| {
        client.apply(name, &action["edit"]);
        let (title, after) = (action["title"].as_str().unwrap(), client.stats(name)[0].take());
        assert!(title.contains(&format!(" {} instructions", after["instructions"])), "{title}: {after}");
        assert!(title.contains(&format!(" {} registers", after["registers"])), "{title}: {after}");
        assert!(
            after["occupancy"].as_f64() > before["occupancy"].as_f64()
                || after["spills"].as_u64() < before["spills"].as_u64()
        );
        let edited = client.text(name).to_owned();
        client.splice(name, 0..edited.len(), text);
        (title.to_owned(), edited)
    };
    actions.iter().map(apply).collect()
}

/// Keeps 20 vectors live until their sum is known. `first` declares what they are made from.
fn crowded(first: &str, last: &str) -> String {
    fragment(&format!(
        "uniform highp sampler2D image; uniform float uTime; uniform vec4 weights[20];
void main() {{
    {first}
    vec4 taps[20];
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 20; i++) {{ taps[i] = sin(seed * weights[i]); sum += taps[i]; }}
    vec4 result = sum;
    for (int i = 0; i < 20; i++) {{ result = result.yzwx * abs(taps[i] - sum); }}
    {last}
}}"
    ))
}

#[test]
fn the_spilling_example_can_be_fixed() {
    let applied = apply_each("spill.comp", &example("spill.comp"));
    assert!(
        applied.iter().any(|(title, _)| title.contains("mediump (precision drops)") && title.contains(" 0 spills"))
    );
}

#[test]
fn mediump_is_offered_for_a_colour() {
    let applied = apply_each(A, &crowded("vec4 seed = uv.xyyx;", "colour = result;"));
    assert!(applied.iter().any(|(_, text)| text.contains("mediump vec4 taps[20]")), "{applied:?}");
}

#[test]
fn mediump_is_never_offered_for_a_coordinate_depth_or_a_time() {
    for (first, last) in [
        ("vec4 seed = uv.xyyx;", "colour = texture(image, result.xy + result.zw);"),
        ("vec4 seed = uv.xyyx;", "gl_FragDepth = dot(result, result);"),
        ("vec4 seed = uv.xyyx;", "colour = weights[int(dot(result, result))];"),
        ("vec4 seed = uv.xyyx + uTime;", "colour = result;"),
    ] {
        let mut client = Client::on(&[(A, &crowded(first, last))]);
        assert!(client.stats(A)[0]["occupancy"].as_f64() < Some(0.5));
        let actions = client.actions(A);
        assert!(titles(&actions).iter().all(|title| !title.contains("mediump")), "{first} {last}: {actions:?}");
    }
}

#[test]
fn mediump_is_never_offered_for_a_hash_or_beside_a_constant_that_16_bits_lack() {
    for last in ["colour = fract(result * 43758.5);", "colour = 1.0 / (result + 1e-7);"] {
        let applied = apply_each(A, &crowded("vec4 seed = uv.xyyx;", last));
        assert!(applied.iter().all(|(_, text)| !text.contains("mediump vec4 result")), "{last}: {applied:?}");
    }
}

#[test]
fn a_member_is_narrowed_unless_another_stage_may_share_its_struct() {
    let narrowed = |uniform: &str| {
        let text = fragment(&format!(
            "struct Tap {{ vec4 tint; }}; uniform highp sampler2D image; {uniform}
            void main() {{
                Tap taps[20];
                vec4 sum = vec4(0.0);
                for (int i = 0; i < 20; i++) {{ taps[i].tint = texture(image, uv + float(i)); sum += taps[i].tint; }}
                for (int i = 0; i < 20; i++) {{ sum = sum.yzwx * abs(taps[i].tint - sum); }}
                colour = sum;
            }}"
        ));
        apply_each(A, &text).into_iter().map(|(title, _)| title).collect::<String>()
    };
    assert!(narrowed("").contains("`Tap.tint`"));
    assert!(!narrowed("uniform Tap first;").contains("Tap.tint"));
}

#[test]
fn a_sampler_is_narrowed_unless_it_is_named_like_a_depth() {
    let offered = |name: &str| {
        let each = |line: &dyn Fn(u32) -> String| (0..10).map(line).collect::<String>();
        let text = fragment(&format!(
            "uniform highp sampler2D {name};\nvoid main() {{ {} vec4 mean = (t0 {}) / 11.0; colour = mean; {} }}",
            each(&|tap| format!("vec4 t{tap} = texture({name}, uv + {tap}.5);")),
            each(&|tap| format!("+ t{tap}")),
            each(&|tap| format!("colour = colour.yzwx * 0.5 + abs(t{tap} - mean);")),
        ));
        let actions = Client::with(&[(A, &text)], json!({"targets": ["t860"]})).actions(A);
        let edits = actions.iter().flat_map(|action| action["edit"]["changes"].as_object().unwrap().values());
        edits.flat_map(|edits| edits.as_array().unwrap()).any(|edit| edit["range"]["start"]["line"] == 3)
    };
    assert!(offered("image"));
    assert!(!offered("sceneDepth"));
}

#[test]
fn a_loop_is_kept_rolled() {
    let applied = apply_each(A, &example("lit.frag"));
    let (_, text) = applied.iter().find(|(title, _)| title.starts_with("Keep the loop on line 56 rolled")).unwrap();
    assert_eq!(Folder::with(&[(A, text)]).record(A)["loops"], 1);
}

#[test]
fn a_computation_moves_down_only_where_that_is_safe() {
    let shader = |in_the_loop: &str| {
        let early: String = (0..8).map(|i| format!("    vec4 early{i} = texture(image, at + {i}.0);\n")).collect();
        let late: String = (0..8).map(|i| format!("    colour = colour.yzwx * early{i};\n")).collect();
        let the_loop =
            format!("    for (int i = 0; i < steps; i++) {{ colour += texture(image, colour.xy); {in_the_loop} }}");
        fragment(&format!(
            "uniform highp sampler2D image; uniform int steps;\nvoid main() {{\n    vec2 at = uv;\n    colour = uv.xyxy;\n{early}{the_loop}\n{late}}}"
        ))
    };
    let applied = apply_each(A, &shader(""));
    let (_, moved) =
        applied.iter().find(|(title, _)| title.starts_with("Move ")).unwrap_or_else(|| panic!("{applied:?}"));
    assert!(moved.rfind("vec4 early") > moved.find("for (int"));
    for unsafe_to_pass in ["at += 1.0;", "if (colour.x > 9.0) discard;"] {
        let actions = Client::on(&[(A, &shader(unsafe_to_pass))]).actions(A);
        assert!(titles(&actions).iter().all(|title| !title.starts_with("Move ")), "{unsafe_to_pass}");
    }
}

#[test]
fn check_suggests_what_the_editor_offers() {
    let mut client = Client::on(&[(A, &example("denoise.frag"))]);
    let mut printed = client.folder.run("check a.frag --target a630 --suggest --format json").json();
    printed.retain(|found| found["code"] == "suggestion");
    assert!(!printed.is_empty());
    assert_eq!(
        printed.iter().map(|found| found["message"].as_str().unwrap()).collect::<Vec<_>>(),
        titles(&client.actions(A))
    );
}

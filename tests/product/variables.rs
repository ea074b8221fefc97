//! What a hover says of a variable, on each family.

use serde_json::json;

use crate::client::Client;
use crate::folder::fragment;

const TARGETS: [&str; 3] = ["a630", "g13", "t860"];

/// What each target says of the variable at the mark. The body starts on line 4.
fn fates(body: &str, marked: &str) -> Vec<String> {
    let mut client = Client::with(&[("a.frag", &fragment(body))], json!({"targets": TARGETS}));
    let hover = client.hover("a.frag", marked);
    let fate = |target| hover.lines().find_map(|line| line.strip_prefix(&format!("- **{target}**: ")));
    TARGETS.iter().map(|target| fate(target).unwrap_or_else(|| panic!("{target}: {hover}")).to_owned()).collect()
}

#[track_caller]
fn assert_each_says(body: &str, marked: &str, start: &str, end: &str) {
    for fate in fates(body, marked) {
        assert!(fate.starts_with(start) && fate.ends_with(end), "{fate}");
    }
}

#[test]
fn a_rewritten_expression_gives_its_variable_only_the_last_register() {
    for expression in ["a.x * a.y + a.x * a.z", "pow(a.w, 5.0)", "mod(a.x, a.y)", "a.x * (a.y * gain) * gain"] {
        let body = format!(
            "in vec4 a; uniform float gain;
            void main() {{ float result = {expression}; colour = a * result + sin(result); }}"
        );
        for fate in fates(&body, "res|ult") {
            assert!(fate.starts_with("1 × 32-bit") && fate.matches('`').count() == 2, "{expression}: {fate}");
        }
    }
}

#[test]
fn a_lane_of_a_wider_value_is_called_that_and_a_built_vector_is_found() {
    let body = "uniform highp sampler2D image;
        void main() {
            vec4 texel = texture(image, uv);
            float red = texel.r;
            float alone = texture(image, texel.yz).g;
            vec2 wave = vec2(sin(red), cos(alone));
            colour = texel * wave.xyxy + wave.yyxx;
        }";
    assert_each_says(body, "re|d =", "part of a value of 4 × 32-bit", "line 10");
    assert_each_says(body, "alo|ne", "1 × 32-bit", "from line 8 to line 9");
    assert_each_says(body, "wa|ve", "2 × 32-bit", "from line 9 to line 10");
}

#[test]
fn a_live_range_follows_the_text_and_stays_within_its_function() {
    let body = "uniform int steps;
        float twice(float given) {
            return sin(given) * given;
        }
        void main() {
            float factor = sin(uv.x);
            for (int i = 0; i < steps; i++) {
                colour += twice(factor + colour.y);
                colour = colour.wxyz;
            }
        }";
    for fate in fates(body, "fac|tor") {
        let last: u32 = fate.split_once("from line 9 to line ").and_then(|(_, last)| last.parse().ok()).expect(&fate);
        assert!((11..=13).contains(&last), "{fate}");
    }
    assert_each_says(body, "giv|en", "1 × 32-bit", "from line 5 to line 6");
}

#[test]
fn a_result_that_an_earlier_function_reads_lives_to_the_end_of_its_own() {
    let body = "vec4 tint(float level) { return exp2(vec4(level) * uv.xyxy); }
        float wave() {
            float height = sin(uv.x);
            return height;
        }
        vec4 both() { return tint(wave()); }
        void main() { colour = both(); }";
    for fate in fates(body, "hei|ght") {
        assert!(fate.ends_with("from line 6 to line 8"), "{fate}");
    }
}

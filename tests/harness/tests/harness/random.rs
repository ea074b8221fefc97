use spillscope_harness::Subject;
use spillscope_harness::random::RandomShader;
use spillscope_queries::Gpu;

fn assert_agree(subjects: &[Subject], seeds: std::ops::Range<u64>) {
    for seed in seeds {
        let shader = RandomShader::new(seed);
        if let Err((subject, problem)) = shader.check(subjects) {
            panic!("seed {seed} on {subject}: {problem}\n{}", shader.text());
        }
    }
}

#[test]
fn simplifying_keeps_the_results_of_random_shaders() {
    assert_agree(&[Subject::Simplified], 0..60);
}

#[test]
fn machine_code_keeps_the_results_of_random_shaders_even_when_it_spills() {
    for gpu in Gpu::defaults() {
        let subject = Subject::Machine(gpu, Default::default());
        assert_agree(&[subject, subject.cramped().unwrap()], 100..116);
    }
}

#[test]
fn shaders_that_once_failed() {
    let failures = [
        // An indexed read of consts after the preamble has stored some, and a default block whose loads all fold away.
        ("a630", 689),
        ("a630", 5514),
        ("g13", 5541),
        ("a630", 6123),  // A branch on two predicates, one of them undefined where the other decides.
        ("a660", 12404), // An `or` with an undefined boolean.
        ("a660", 14152), // A predicate that is made again in a later block, from an indexed const.
        ("a530", 8746),  // Half registers spill, and full ones do not.
        ("t860", 45305), // The last lane of a 64-bit comparison has two constants.
    ];
    for (target, seed) in failures {
        assert_agree(&[target.parse().unwrap()], seed..seed + 1);
    }
}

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
    // An indexed read of consts after the preamble has stored some; a default block whose every load is folded away;
    // a branch on two predicates, one of them undefined where the other decides, and the same with `or`; a predicate
    // that is made again in a later block, from an indexed const.
    let failures = [("a630", 689), ("a630", 5514), ("g13", 5541), ("a630", 6123), ("a660", 12404), ("a660", 14152)];
    for (target, seed) in failures {
        assert_agree(&[target.parse().unwrap()], seed..seed + 1);
    }
}

//! The public Rust API.

use playground::{Check, Severity, Verdict};

const SCALE: &str =
    "kernel void scale(global ulong *data, uint factor) { data[get_global_id(0)] *= factor; }";

#[test]
fn numbers_are_converted_to_the_parameters_types() {
    let check = Check::new(SCALE)
        .global([1])
        .offset([1])
        .arg("data", vec![1, u64::MAX / 2])
        .arg("factor", 7);
    let report = check.clone().arg("factor", 2.0).run().unwrap();
    assert_eq!(
        report.bytes("data").unwrap()[8..],
        (u64::MAX - 1).to_le_bytes()
    );
    assert_eq!(
        check.arg("factor", -1).run().unwrap_err().to_string(),
        "--arg factor: -1 does not fit the type `uint`"
    );
}

#[test]
fn a_finding_has_its_place_and_its_words() {
    let check = Check::file("kernels/race-condition/buggy.cl")
        .global([3, 2])
        .local([3, 2])
        .arg("cols", 4);
    let report = check.schedule("serial").run().unwrap();
    let [race] = report.findings() else {
        panic!("{report}")
    };
    assert_eq!(
        (report.verdict(), race.severity(), race.count()),
        (Verdict::Faulty, Severity::Error, 12)
    );
    assert_eq!(race.file(), Some("kernels/race-condition/buggy.cl"));
    assert!(race.message().contains("output[0]") && report.to_string().contains(&race.to_string()));
}

#[test]
fn the_simulated_device_can_be_chosen() {
    let source = r#"kernel void other() {} kernel void k() { if (!get_global_id(0)) printf("%u", get_max_sub_group_size()); }"#;
    let check = Check::new(source)
        .kernel("k")
        .global([64])
        .profile("nvidia");
    assert_eq!(check.run().unwrap().printed(), "32");
    assert_eq!(
        check.clone().sub_group_size(4).run().unwrap().printed(),
        "4"
    );
    assert!(check.profile("abacus").run().is_err());
}

#[test]
fn faults_and_limits_are_findings_and_not_errors() {
    let first = |check: Check| {
        let report = check.global([1]).run().unwrap();
        (report.verdict(), report.findings()[0].code().to_owned())
    };
    assert_eq!(
        first(Check::new("kernel void k( {")),
        (Verdict::Faulty, "compile-error".into())
    );
    assert_eq!(
        first(Check::new(SCALE).arg("data", "zeros:1e12")),
        (Verdict::Unchecked, "limit-exceeded".into())
    );
}

#[test]
fn data_can_be_lent() {
    let (data, doubled): (Vec<u64>, _) = ((1..=2).collect(), &[2, 4]);
    let check = Check::new(SCALE).global([data.len()]).arg("factor", 2);
    let report = check
        .arg("data", &data)
        .expect("data", doubled)
        .run()
        .unwrap();
    assert_eq!(report.verdict(), Verdict::Clean, "{report}");
    assert_eq!(report.buffer("data"), Some(vec![2.0, 4.0]));
}

//! Loads that reach no output, and the many ways in which a load does reach one.

use crate::support::Folder;

const START: &str = "
    #define DROP(x, y) (x)
    typedef struct { int value; int *next; } Link;
    int first(int x, int y) { return x; }
    int at(global const int *from, int i) { return from[i]; }
    void put(int *to, int value) { *to = value; }
    kernel void k(global const int *a, global const int *b, global int *out, global Link *links) {
        int i = get_global_id(0);
        local int tile[4];";

/// The buffers that `dead-computation` names.
fn dead_buffers(body: &str) -> Vec<String> {
    let folder = Folder::with(&[("k.cl", &format!("{START}\n{body}\n}}"))]);
    let line =
        "check k.cl --global 4 --local 4 --std CL2.0 --arg a=range:16 --arg b=range:16 --json";
    let report = folder.playground(line).exits(0).json();
    let findings = report["findings"].as_array().unwrap().iter();
    let named = findings.map(|finding| {
        assert_eq!(finding["code"], "dead-computation", "{body}");
        finding["message"].as_str().unwrap().split('`').nth(1)
    });
    named.map(|name| name.unwrap().to_owned()).collect()
}

#[test]
fn a_load_that_reaches_no_output_is_found() {
    for body in [
        "int x = b[i]; out[i] = a[i];",
        "int x = a[i], y = b[i]; out[i] = DROP(x, y);",
        "out[i] = first(a[i], b[i]);",
        "int x = b[i]; x = a[i]; out[i] = x;",
        "int sum = 0; for (int k = 0; k < 4; k++) sum += b[k]; out[i] = a[i];",
        "int most = 0; for (int k = 0; k < 4; k++) if (b[k] > most) most = k; out[i] = 1;",
        "int p[2], q[2]; for (int k = 0; k < 2; k++) { p[k] = a[k]; q[k] = b[k]; } out[i] = p[i & 1];",
        "int p[1], q[1]; put(p, a[i]); put(q, b[i]); out[i] = p[0];",
        "int4 v = vload4(i, b) * 2; out[i] = a[i];",
        "int x = at(b + 1, i); out[i] = at(a, i);",
        "int x = b[i]; if (0) out[i] = x;",
    ] {
        assert_eq!(dead_buffers(body), ["b"], "{body}");
    }
}

#[test]
fn loads_that_end_in_one_place_are_one_finding() {
    assert_eq!(dead_buffers("int x = a[i] * b[i];"), ["a"]);
    assert_eq!(dead_buffers("int x = a[i];\nint y = b[i];"), ["a", "b"]);
}

#[test]
fn any_path_to_an_output_counts() {
    for body in [
        "out[b[i]] = 1;",
        "if (b[i] > 1) out[i] = 1;",
        "if (b[i] > 1) return; out[i] = 1;",
        "int x = 0; if (b[i] > 1 && a[i] < 3) x = 1; out[i] = x;",
        "int x = 0; if (b[i] > 1) { if (i) x = 1; else goto end; x = 2; } end: out[i] = x;",
        "int k = 0; while (b[k] < 3) k++; out[i] = k;",
        "int x = 0; switch (b[i]) { case 1: x = 2; case 2: break; default: x = 3; } out[i] = x;",
        "int next = 0; for (int k = 0; k < 2; k++) { out[i] = next; next = b[k]; }",
        "int x = b[i]; if (i > 1) x = 0; out[i] = x;",
        "out[i] = vload4(i, b).z;",
        "int2 v = ((global const int4 *)b)[i].xz; out[i] = v.y;",
        "int x = at(b, 0); out[i] = at(b, i);",
        "int p[2] = {a[i], b[i]}, q[2] = {0}; int *r = i ? p : q; out[i] = r[1];",
        "int x = b[i]; Link link = {0, &x}; out[i] = *link.next;",
        "int x; Link link = {0, &x}; *link.next = b[i]; out[i] = x;",
        "Link one = {b[i]}, other = one; links[i] = other;",
        "int x = 0; put(i ? (int *)out + i : (int *)&x, b[i]);",
        "tile[i] = b[i];",
        "atomic_add(out, b[i]);",
        "printf(\"%d\\n\", b[i]);",
        "out[i] = sub_group_reduce_add(b[i]);",
        "int x = *(volatile global const int *)b;",
        "out[i] = sizeof(b[i]);",
    ] {
        assert_eq!(dead_buffers(body), [""; 0], "{body}");
    }
}

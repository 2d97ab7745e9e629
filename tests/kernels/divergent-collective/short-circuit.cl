// `&&` keeps some lanes from the vote.
// run: --global 8 --local 8 --arg out=zeros:8
kernel void vote(global int *out) {
    int i = get_global_id(0);
#ifndef FIXED
    out[i] = i > 2 && sub_group_any(i == 5); //~ divergent-collective
#else
    out[i] = sub_group_any(i == 5) && i > 2;
#endif
}

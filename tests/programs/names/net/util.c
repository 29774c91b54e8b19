// With its twin in the other folder: two static functions of one name, at one line of "util.c".

static volatile long sink;

static HELPER_ATTRIBUTES void helper(void) { sink = sink * 3; }

void net_run(void) { helper(); }

// With its twin in the other folder: two static functions of one name, at one line of "util.c".

static volatile long sink;

static HELPER_ATTRIBUTES void helper(void) { sink = sink * 5; }

void disk_run(void) { helper(); }

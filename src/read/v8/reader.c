#include "read/v8/reader.h"

static enum tml_match sniff(struct tml_text head)
{
	(void)head;
	return TML_MATCH_NO;
}

const struct tml_profile_format tml_cpuprofile_format = { .name = "cpuprofile", .sniff = sniff };
const struct tml_profile_format tml_chrome_trace_format = { .name = "chrome-trace",
							    .sniff = sniff };

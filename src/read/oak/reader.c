#include "read/oak/reader.h"

static enum tml_match sniff(struct tml_text head)
{
	(void)head;
	return TML_MATCH_NO;
}

const struct tml_profile_format tml_oak_format = { .name = "oak", .sniff = sniff };

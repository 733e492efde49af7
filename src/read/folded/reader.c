#include "read/folded/reader.h"

static enum tml_match sniff(struct tml_text head)
{
	(void)head;
	return TML_MATCH_NO;
}

const struct tml_profile_format tml_folded_format = { .name = "folded", .sniff = sniff };

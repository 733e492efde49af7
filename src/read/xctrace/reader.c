#include "read/xctrace/reader.h"

static enum tml_match sniff(struct tml_text head)
{
	(void)head;
	return TML_MATCH_NO;
}

const struct tml_profile_format tml_xctrace_format = { .name = "xctrace", .sniff = sniff };

struct tml_error *tml_xctrace_refuse_bundle(const struct tml_input *input, size_t operand,
					    const char *path)
{
	(void)input, (void)operand, (void)path;
	return NULL;
}

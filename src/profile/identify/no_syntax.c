#include "profile/identify/syntax.h"

const bool tml_has_syntax = false;

struct tml_error *tml_syntax_parse(const struct tml_document *source,
				   const struct tml_offsets *wanted, struct tml_structure *ret)
{
	(void)wanted, (void)ret;
	return tml_error_new(TML_ERROR_MISSING, "%s: " TML_NO_SYNTAX_MESSAGE, source->path);
}

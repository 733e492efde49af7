#include <tracemill/tracemill.h>

const char *tml_version(void)
{
	return TML_VERSION;
}

#include "profile/tables/common.h"

struct tml_error *tml_profile_findings(struct tml_source *source, const struct tml_request *request,
				       struct tml_rows *rows)
{
	return tml_profile_info(source, request, rows);
}

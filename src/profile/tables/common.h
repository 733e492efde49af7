/** What the tables of a profile share. */
#pragma once

#include "model/profile.h"
#include "model/request.h"
#include "model/source.h"
#include "profile/tables.h"

/** Opens @p table, with its amounts in the measure that @p request asks for. */
static inline struct tml_error *tml_measured_table_open(struct tml_whole_table table,
							struct tml_source *source,
							const struct tml_request *request,
							struct tml_cursor **ret)
{
	uint32_t measure;
	TML_TRY(tml_profile_find_measure(source->profile, source->path, request->measure,
					 &measure));
	table.amount_kind = tml_measure_kind(&source->profile->measures.data[measure]);
	return tml_whole_table_open(table, source, request, ret);
}

/** The text of @p id in @p names; null for 0. */
static inline struct tml_cell tml_cell_name(const struct tml_intern *names, uint32_t id)
{
	return tml_cell_if(id, tml_cell_text(tml_intern_text(names, id)));
}

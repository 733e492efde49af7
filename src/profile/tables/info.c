#include "model/finding.h"
#include "profile/tables/common.h"
#include "profile/tree.h"

struct tml_error *tml_profile_info(struct tml_source *source, const struct tml_request *request,
				   struct tml_rows *rows)
{
	const struct tml_profile *profile = source->profile;
	TML_AUTO(tml_tree_deinit) struct tml_tree tree = { .bounds = TML_NO_BOUNDS };
	if (profile->measures.count || request->measure)
		TML_TRY(tml_tree_init(&tree, source, request, request->measure));
	tml_fact_add_count(rows, "samples", tree.sample_count);
	if (tree.measure) {
		tml_fact_add(rows, "measure", TML_COLUMN_TEXT, tml_cell_string(tree.measure->name));
		tml_fact_add(rows, "total_weight", tml_measure_kind(tree.measure),
			     tml_measure_cell(tree.measure, tree.nodes[0].total));
		tml_fact_add(rows, "unit", TML_COLUMN_TEXT, tml_cell_string(tree.measure->unit));
	}
	// Events tell of the input's extent and its losses themselves.
	bool is_alone = !tml_source_has_events(source);
	if (is_alone) {
		tml_fact_add_bounds(rows, tree.bounds);
		tml_fact_add_count(rows, "lost_samples", profile->lost_samples);
	}
	tml_fact_add_count(rows, "unknown_frames", profile->unknown_frames);
	if (is_alone) {
		tml_fact_add_count(rows, "damaged_places", profile->damaged_places);
		tml_fact_add_count(rows, "runs", profile->run_count);
		tml_fact_add_count(rows, "bytes", source->size);
	}
	return NULL;
}

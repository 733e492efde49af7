#include "base/suggest.h"

#include <ctype.h>

enum {
	MAX_NAME_SIZE = 63
};

static int fold(char c)
{
	return c == '_' ? '-' : tolower((unsigned char)c);
}

/**
 * Insertions, deletions, replacements and swaps of neighbours; case and dashes are free. A result
 * above @p most says no more than that.
 */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size, size_t most)
{
	uint8_t cost[MAX_NAME_SIZE + 1][MAX_NAME_SIZE + 1];
	for (size_t i = 0; i <= a_size; i++) {
		size_t least = i; // of this row. No later row has less.
		for (size_t j = 0; j <= b_size; j++) {
			if (!i || !j) {
				cost[i][j] = (uint8_t)(i + j);
				continue;
			}
			int best = cost[i - 1][j - 1] + (fold(a[i - 1]) != fold(b[j - 1]));
			best = TML_MIN(best, TML_MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = TML_MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = (uint8_t)best;
			least = TML_MIN(least, (size_t)best);
		}
		if (least > most)
			return least;
	}
	return cost[a_size][b_size];
}

void tml_suggestion_offer(struct tml_suggestion *suggestion, const char *name)
{
	size_t typed_size = strlen(suggestion->typed), size = strlen(name);
	if (typed_size > MAX_NAME_SIZE || size > MAX_NAME_SIZE)
		return;
	size_t most = TML_MAX(typed_size / 3, 1);
	bool is_part = typed_size >= 3 && strstr(name, suggestion->typed);
	if (!is_part && (size > typed_size + most || typed_size > size + most))
		return;
	size_t distance = is_part ? size - typed_size
				  : edit_distance(suggestion->typed, typed_size, name, size, most);
	if ((distance <= most || is_part) &&
	    (!suggestion->best || distance < suggestion->distance)) {
		suggestion->best = name;
		suggestion->distance = distance;
	}
}

struct tml_error *tml_suggestion_add(const struct tml_suggestion *suggestion, struct tml_error *err,
				     const char *remedy)
{
	if (suggestion->best)
		return tml_error_suffix(err, "; did you mean '%s'?", suggestion->best);
	return tml_error_suffix(err, "; %s", remedy);
}

#include "query/sorter.h"

#include "base/bytes.h"

enum {
	/** So many records beyond twice the limit gather before the worst are dropped. */
	SLACK = 64
};

static int compare_entries(const void *left, const void *right)
{
	const struct tml_sorter_entry *a = left, *b = right;
	if (a->head != b->head)
		return TML_COMPARE(a->head, b->head);
	return tml_text_compare(a->record, b->record);
}

/** Sorts the entries in memory, and drops those beyond the limit. */
static struct tml_error *sort_entries(struct tml_sorter *sorter)
{
	tml_vec_sort(&sorter->entries, compare_entries);
	if (sorter->entries.count < sorter->limit)
		return NULL;
	sorter->entries.count = (size_t)sorter->limit;
	struct tml_text last = sorter->entries.data[sorter->limit - 1].record;
	sorter->cutoff.size = 0;
	tml_buf_put(&sorter->cutoff, last.data, last.size);
	return tml_buf_check(&sorter->cutoff);
}

/** Points @p entry at a copy of its record. */
static struct tml_error *keep(struct tml_sorter *sorter, struct tml_sorter_entry *entry)
{
	// qsort() may take as much again as the entries, and the arena aligns.
	sorter->used_memory += entry->record.size + 2 * sizeof(*entry) + sizeof(uint64_t);
	entry->record.data = tml_arena_copy(&sorter->arena, entry->record.data, entry->record.size);
	return entry->record.data ? NULL : tml_error_nomem();
}

/** Keeps only the least records. Like a heap, this costs O(log limit) for each that is added. */
static struct tml_error *prune(struct tml_sorter *sorter)
{
	TML_TRY(sort_entries(sorter));
	struct tml_arena old = sorter->arena;
	sorter->arena = (struct tml_arena){ 0 };
	sorter->used_memory = 0;
	struct tml_error *err = NULL;
	for (size_t i = 0; i < sorter->entries.count && !err; i++)
		err = keep(sorter, &sorter->entries.data[i]);
	tml_arena_deinit(&old);
	return err;
}

static struct tml_error *spill(struct tml_sorter *sorter)
{
	TML_TRY(sort_entries(sorter));
	if (!sorter->runs)
		TML_TRY(tml_runs_create(sorter->memory, &sorter->runs));
	tml_vec_each(entry, &sorter->entries)
		TML_TRY(tml_runs_add(sorter->runs, entry->record));
	sorter->entries.count = sorter->used_memory = 0;
	tml_arena_reset(&sorter->arena);
	return tml_runs_end_run(sorter->runs);
}

struct tml_error *tml_sorter_add(struct tml_sorter *sorter, struct tml_text record)
{
	char head[sizeof(uint64_t)] = { 0 };
	memcpy(head, record.data, TML_MIN(record.size, sizeof(head)));
	struct tml_sorter_entry entry = { tml_be64(head), record };
	TML_TRY(keep(sorter, &entry));
	if (!tml_vec_push(&sorter->entries, entry))
		return tml_error_nomem();
	if (sorter->used_memory >= sorter->memory)
		return spill(sorter);
	size_t count = sorter->entries.count;
	return count > SLACK && (count - SLACK) / 2 >= sorter->limit ? prune(sorter) : NULL;
}

static void free_entries(struct tml_sorter *sorter)
{
	tml_vec_deinit(&sorter->entries);
	tml_arena_deinit(&sorter->arena);
}

static struct tml_error *finish(struct tml_sorter *sorter)
{
	sorter->is_sorted = true;
	if (!sorter->runs)
		return sort_entries(sorter);
	TML_TRY(spill(sorter));
	free_entries(sorter);
	return NULL;
}

struct tml_error *tml_sorter_take(struct tml_sorter *sorter, struct tml_text *ret)
{
	if (!sorter->is_sorted)
		TML_TRY(finish(sorter));
	*ret = (struct tml_text){ 0 };
	if (sorter->taken == sorter->limit)
		return NULL;
	size_t index = sorter->taken++;
	if (sorter->runs)
		return tml_runs_take(sorter->runs, ret);
	if (index < sorter->entries.count)
		*ret = sorter->entries.data[index].record;
	return NULL;
}

void tml_sorter_deinit(struct tml_sorter *sorter)
{
	free_entries(sorter);
	tml_buf_deinit(&sorter->cutoff);
	tml_runs_destroy(sorter->runs);
}

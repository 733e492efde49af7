#include "kernel/tables/state_filter.h"

#include <fnmatch.h>

bool tml_state_filter_matches(struct tml_state_filter *filter, struct tml_key key)
{
	const char *glob = filter->request->path_glob;
	if (!glob)
		return true;
	filter->path.size = 0;
	tml_key_put_path(&filter->path, key, &filter->index->names);
	const char *path = tml_buf_string(&filter->path), *last_part = strrchr(glob, '/');
	if (filter->path.failed && !filter->error)
		filter->error = tml_error_nomem();
	// A pattern that ends in a plain name stands for all below that name too.
	bool takes_subtree = !strpbrk(last_part ? last_part : glob, "*?[");
	return strcmp(glob, path) == 0 ||
	       fnmatch(glob, path, FNM_PATHNAME | (takes_subtree ? FNM_LEADING_DIR : 0)) == 0;
}

static bool value_is_allowed(const struct tml_state_filter *filter, enum tml_attribute attribute,
			     uint64_t value)
{
	int64_t number;
	struct tml_text word;
	if (tml_value_decode(attribute, value, &filter->index->names, &number, &word))
		return tml_id_list_allows(&filter->request->pids, number);
	return tml_glob_list_allows(&filter->request->comms, word.data);
}

/** Whether a thread's PID or name had a value that is asked for. @p if_null is if it had none. */
static struct tml_error *ever_allowed(struct tml_state_filter *filter, struct tml_key key,
				      bool if_null, bool *ret)
{
	const struct tml_key_filter one = { .first_key = tml_key_pack(key),
					    .last_key = tml_key_pack(key) };
	struct tml_history_cursor *cursor;
	TML_TRY(tml_history_query(filter->index->history, &one, filter->range, &cursor));
	*ret = if_null;
	struct tml_interval interval;
	struct tml_error *err;
	while (!(err = tml_history_next(cursor, &interval)) && interval.value) {
		*ret = value_is_allowed(filter, key.attribute, interval.value);
		if (*ret)
			break;
	}
	tml_history_cursor_close(cursor);
	return err;
}

static struct tml_error *judge_thread(struct tml_state_filter *filter, struct tml_key key,
				      bool *ret)
{
	const struct tml_request *request = filter->request;
	int32_t tid = key.owner == TML_OWNER_THREAD ? (int32_t)key.subject : 0;
	*ret = tml_id_list_allows(&request->tids, tid);
	key.attribute = TML_ATTR_PID;
	if (*ret && request->pids.count)
		TML_TRY(ever_allowed(filter, key, tml_id_list_allows(&request->pids, tid), ret));
	key.attribute = TML_ATTR_NAME;
	if (*ret && request->comms.count)
		TML_TRY(ever_allowed(filter, key, false, ret));
	return NULL;
}

/** Thread filters choose among Threads/, and --cpu among CPUs/. Either leaves out all else. */
static bool owner_is_allowed(struct tml_state_filter *filter, struct tml_key key)
{
	const struct tml_request *request = filter->request;
	bool filters_threads = tml_request_filters_threads(request);
	if (!filters_threads && !request->cpus.count)
		return true;
	if (key.owner == TML_OWNER_CPU)
		return request->cpus.count && tml_id_list_allows(&request->cpus, key.subject);
	if (key.owner < TML_OWNER_IDLE_THREAD || !filters_threads)
		return false;
	uint64_t thread =
		tml_key_pack((struct tml_key){ .owner = key.owner, .subject = key.subject }) + 1;
	if (thread != filter->judged_thread && !filter->error)
		filter->error = judge_thread(filter, key, &filter->is_thread_allowed);
	filter->judged_thread = thread;
	return filter->is_thread_allowed;
}

static bool accepts(void *context, uint64_t packed)
{
	struct tml_state_filter *filter = context;
	struct tml_key key = tml_key_unpack(packed), status = key, call = key;
	status.attribute = TML_ATTR_THREAD_STATUS;
	call.attribute = TML_ATTR_CALL;
	bool matches = key.attribute == TML_ATTR_ACTIVITY
			       ? tml_state_filter_matches(filter, status) ||
					 tml_state_filter_matches(filter, call)
			       : tml_state_filter_matches(filter, key);
	return matches && owner_is_allowed(filter, key);
}

struct tml_key_filter tml_state_filter_keys(struct tml_state_filter *filter)
{
	struct tml_key_filter keys = { .accepts = accepts, .context = filter };
	tml_glob_key_range(filter->request->path_glob, &keys.first_key, &keys.last_key);
	filter->judged_thread = 0;
	return keys;
}

void tml_state_filter_deinit(struct tml_state_filter *filter)
{
	tml_buf_deinit(&filter->path);
	tml_error_destroy(TML_TAKE(filter->error));
}

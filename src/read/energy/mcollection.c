// Oaklean's collection of sensor readings: {pid, type, items: [{data}]}.
#include <strings.h>
#include <time.h>

#include "codec/fixed.h"
#include "codec/json.h"
#include "read/energy/log.h"

enum {
	MAX_SIZE_MIB = 512,
	MW_AS_NW = 6,
	NW_PER_MW = 1000000,
	IMPACT_PLACES = 6,
};

struct item {
	int64_t begin_ns, elapsed_ns;
	__int128 picojoules[TML_ENERGY_DOMAINS];
};

/** Reads a member that is a number, or a string that holds one. */
static bool read_number(const struct tml_json *object, const char *key, int places, int64_t *ret)
{
	const struct tml_json *value = tml_json_get(object, key);
	__int128 count;
	if (!value ||
	    !(value->kind == TML_JSON_STRING ? tml_fixed_parse(value->text, places, &count)
					     : tml_json_fixed(value, places, &count)) ||
	    count < -INT64_MAX || count > INT64_MAX)
		return false;
	*ret = (int64_t)count;
	return true;
}

/** The same for one that is not negative, and is 0 if it is absent. */
static bool read_amount(const struct tml_json *object, const char *key, int places, int64_t *ret)
{
	*ret = 0;
	return !tml_json_get(object, key) || (read_number(object, key, places, ret) && *ret >= 0);
}

/**
 * The readers of items return the name of the member that is at fault, or NULL. An energy may be
 * absent only if it is so from @p first, the data of the first item.
 */
static const char *read_system_item(const struct tml_json *data, const struct tml_json *first,
				    struct item *ret)
{
	static const char *const keys[] = { "cpu_energy", "ram_energy" };
	int64_t end_ns;
	if (!read_number(data, "timestamp", 0, &end_ns) || end_ns < 0)
		return "timestamp";
	ret->begin_ns = end_ns - ret->elapsed_ns;
	for (size_t i = 0; i < TML_ENERGY_DOMAINS; i++) {
		int64_t picojoules;
		if (!read_amount(data, keys[i], TML_MJ_AS_PJ, &picojoules) ||
		    (!tml_json_get(data, keys[i]) && tml_json_get(first, keys[i])))
			return keys[i];
		ret->picojoules[i] = picojoules;
	}
	return NULL;
}

static const char *read_start_date(const struct tml_json *item, const struct tml_json *data,
				   int64_t *ret_ns)
{
	const struct tml_json *date = tml_json_get(data, "timestamp");
	struct tm fields = { 0 };
	if (!date || date->kind != TML_JSON_STRING ||
	    !strptime(date->text.data, "%a, %d %b %Y %H:%M:%S GMT", &fields))
		return "timestamp";
	int64_t delta_ns;
	if (!read_number(item, "timeDelta", 0, &delta_ns) ||
	    __builtin_sub_overflow((__int128)timegm(&fields) * TML_NS_PER_S, delta_ns, ret_ns))
		return "timeDelta";
	return NULL;
}

/** The process gets the part of the CPU's energy that its "energy impact" is of all tasks'. */
static const char *read_process_item(const struct tml_json *data, int64_t pid, struct item *ret)
{
	int64_t nanowatts;
	if (!read_number(tml_json_get(data, "processor"), "cpu_power", MW_AS_NW, &nanowatts) ||
	    nanowatts < 0)
		return "cpu_power";
	const struct tml_json *tasks = tml_json_get(data, "tasks");
	if (!tasks || tasks->kind != TML_JSON_ARRAY)
		return "tasks";
	long double own = 0, all = 0;
	for (const struct tml_json *task = tasks->first; task; task = task->next) {
		int64_t task_pid, impact;
		if (!read_number(task, "pid", 0, &task_pid))
			return "pid";
		if (!read_amount(task, "energy_impact", IMPACT_PLACES, &impact))
			return "energy_impact";
		all += (long double)impact;
		own += task_pid == pid ? (long double)impact : 0;
	}
	long double picojoules = (long double)((__int128)nanowatts * ret->elapsed_ns) / NW_PER_MW;
	if (picojoules > (long double)INT64_MAX)
		return "cpu_power";
	ret->picojoules[TML_ENERGY_CPU] = own > 0 ? (__int128)(picojoules * own / all + 0.5L) : 0;
	return NULL;
}

/** @p pid is NULL if the readings are of the whole system. */
static const char *read_item(const struct tml_json *item, const struct tml_json *first,
			     const int64_t *pid, struct item *ret)
{
	const struct tml_json *data = tml_json_get(item, "data");
	*ret = (struct item){ 0 };
	if (!read_number(data, "elapsed_ns", 0, &ret->elapsed_ns) || ret->elapsed_ns < 0)
		return "elapsed_ns";
	if (!pid)
		return read_system_item(data, tml_json_get(first, "data"), ret);
	const char *fault = read_start_date(item, data, &ret->begin_ns);
	return fault ? fault : read_process_item(data, *pid, ret);
}

/** Items lie end to end, since the dates of powermetrics are only good to a second. */
static struct tml_error *read_items(struct tml_energy_log *log, const struct tml_document *document,
				    const struct tml_json *items, const int64_t *pid)
{
	int64_t end_ns = INT64_MIN;
	bool is_after_gap = true;
	for (const struct tml_json *json = items->first; json; json = json->next) {
		struct item item;
		const char *fault = read_item(json, items->first, pid, &item);
		struct tml_range range = { is_after_gap ? TML_MAX(item.begin_ns, end_ns) : end_ns,
					   0 };
		if (!fault &&
		    __builtin_add_overflow(range.begin_ns, item.elapsed_ns, &range.end_ns))
			fault = "elapsed_ns";
		if (!fault && !item.elapsed_ns &&
		    (item.picojoules[TML_ENERGY_CPU] || item.picojoules[TML_ENERGY_RAM]))
			fault = "elapsed_ns";
		is_after_gap = fault;
		if (fault) {
			TML_TRY(tml_profile_damage(
				log->profile, log->options,
				tml_error_at(TML_ERROR_DAMAGED, document->path, json->offset,
					     "the reading has no valid '%s'; record the log again",
					     fault)));
			continue;
		}
		// No monotonic clock is at 0 when a sensor starts.
		log->is_relative |= json == items->first && range.begin_ns == 0;
		end_ns = range.end_ns;
		for (enum tml_energy_domain i = 0; item.elapsed_ns && i < TML_ENERGY_DOMAINS; i++)
			tml_energy_log_add(log, i, range, item.picojoules[i]);
	}
	return NULL;
}

static struct tml_error *read_collection(struct tml_energy_log *log,
					 const struct tml_document *document,
					 const struct tml_json *top)
{
	const struct tml_json *type = tml_json_get(top, "type"),
			      *items = tml_json_get(top, "items");
	if (!type || type->kind != TML_JSON_STRING || !items || items->kind != TML_JSON_ARRAY)
		return tml_document_error(document, top->offset, TML_ERROR_DAMAGED,
					  "it lacks its 'type' or 'items'; record the log again");
	if (strcasecmp(type->text.data, "PerfTotalSystem") == 0 ||
	    strcasecmp(type->text.data, "WindowsSensorInterfaceTotalSystem") == 0)
		return read_items(log, document, items, NULL);
	if (strcasecmp(type->text.data, "PowerMetricsPerProcess") != 0)
		return tml_document_error(
			document, type->offset, TML_ERROR_FORMAT,
			"the type '%.60s' is unknown; record with Oaklean's perf, "
			"powermetrics or windows sensor",
			type->text.data);
	int64_t pid;
	if (!read_number(top, "pid", 0, &pid))
		return tml_document_error(document, top->offset, TML_ERROR_DAMAGED,
					  "it lacks the 'pid' that was measured; add it");
	return read_items(log, document, items, &pid);
}

static struct tml_error *read_mcollection(struct tml_energy_log *log)
{
	if (log->content->size > (uint64_t)MAX_SIZE_MIB << 20)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: it exceeds the limit of %d MiB; record with a longer "
				     "sampleInterval",
				     log->content->path, MAX_SIZE_MIB);
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	TML_TRY(tml_content_append(log->content, 0, SIZE_MAX, &text));
	struct tml_document document = { log->content->path, tml_buf_text(&text) };
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	struct tml_json *top;
	struct tml_error *err = tml_json_parse(&document, 0, text.size, &arena, &top);
	return err ? tml_error_suffix(err, "; record the log again")
		   : read_collection(log, &document, top);
}

static bool sniff(struct tml_text head)
{
	return head.data[strspn(head.data, " \t\r\n")] == '{' &&
	       (strstr(head.data, "\"elapsed_ns\"") ||
		(strstr(head.data, "\"pid\"") && strstr(head.data, "\"items\"")));
}

const struct tml_energy_form tml_mcollection_form = { sniff, read_mcollection };

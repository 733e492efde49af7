#include "view/desks.h"

#include <poll.h>
#include <pthread.h>
#include <stdio.h>

#include "query/open.h"

enum {
	TIMELINE_DESK,
	FIRST_QUERY_DESK,
};

enum {
	MAX_WARNINGS = 20
};

struct kept {
	const struct tml_keeper *keeper;
	void *value;
};

struct tml_desk {
	struct tml_desks *desks;
	atomic_bool is_cancelled;

	// These are under the lock.
	struct tml_visit *visit;   /**< NULL while it is free. */
	struct tml_desk_task task; /**< With no name while there is none. */

	// These are the visitor's.
	struct tml_source *source; /**< NULL until it is first needed. */
	TML_VEC(struct kept) kept;
	size_t load_count; /**< As count_loads() gave when the last visit ended. */
};

struct tml_desks {
	struct tml_source *original;
	struct tml_options options; /**< As the original came with. */
	const struct tml_intern *warnings;
	struct tml_desk list[TML_DESK_COUNT];
	size_t count;

	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct tml_visit *visits; /**< Waiting or at work, in order of arrival. */
	bool is_shut;
	struct tml_intern load_warnings; /**< No later visit is given these again. */
	bool lacks_load_warning;
};

/** False if memory is short. */
static bool add_warning(struct tml_intern *warnings, struct tml_text message)
{
	return warnings->texts.count == MAX_WARNINGS || tml_intern_add(warnings, message);
}

static void on_warning(void *context, const char *message)
{
	struct tml_visit *visit = ((struct tml_desk *)context)->visit;
	visit->lacks_warning |= !add_warning(&visit->warnings, tml_text_of(message));
}

static void on_progress(void *context, const char *task, uint64_t done, uint64_t total)
{
	struct tml_desk *desk = context;
	pthread_mutex_lock(&desk->desks->lock);
	snprintf(desk->task.name, sizeof(desk->task.name), "%s", done < total ? task : "");
	desk->task.fraction = done < total ? (double)done / (double)total : 1;
	pthread_mutex_unlock(&desk->desks->lock);
}

static struct tml_monitor monitor_of(struct tml_desk *desk)
{
	return (struct tml_monitor){ on_warning, on_progress, &desk->is_cancelled, desk };
}

struct tml_error *tml_desks_create(struct tml_source *source, const struct tml_intern *warnings,
				   struct tml_desks **ret)
{
	struct tml_desks *desks = malloc(sizeof(*desks));
	if (!desks)
		return tml_error_nomem();
	*desks = (struct tml_desks){
		.original = source,
		.options = source->options,
		.warnings = warnings,
		// To read a profile again would take longer than to wait for it, and as much
		// memory.
		.count = tml_source_has_events(source) ? TML_DESK_COUNT : FIRST_QUERY_DESK + 1,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	for (size_t i = 0; i < desks->count; i++)
		desks->list[i].desks = desks;
	desks->list[FIRST_QUERY_DESK].source = source;
	source->options.monitor = monitor_of(&desks->list[FIRST_QUERY_DESK]);
	*ret = desks;
	return NULL;
}

void tml_desks_destroy(struct tml_desks *desks)
{
	if (!desks)
		return;
	for (struct tml_desk *desk = desks->list; desk < desks->list + desks->count; desk++) {
		tml_vec_each(kept, &desk->kept)
			kept->keeper->close(kept->value);
		tml_vec_deinit(&desk->kept);
		if (desk->source != desks->original)
			tml_source_close(desk->source);
	}
	desks->original->options.monitor = desks->options.monitor;
	tml_intern_deinit(&desks->load_warnings);
	pthread_cond_destroy(&desks->changed);
	pthread_mutex_destroy(&desks->lock);
	free(desks);
}

/** The link of the list that points to @p visit; for NULL, the one at its end. */
static struct tml_visit **link_to(struct tml_desks *desks, const struct tml_visit *visit)
{
	struct tml_visit **link = &desks->visits;
	while (*link != visit)
		link = &(*link)->next;
	return link;
}

static struct tml_desk *free_desk(struct tml_desks *desks, enum tml_desk_lane lane)
{
	size_t first = lane == TML_LANE_TIMELINE ? TIMELINE_DESK : FIRST_QUERY_DESK;
	size_t end = lane == TML_LANE_TIMELINE ? FIRST_QUERY_DESK : desks->count;
	for (size_t i = first; i < end; i++) {
		if (!desks->list[i].visit)
			return &desks->list[i];
	}
	return NULL;
}

/** Leaves `desk` NULL if the visit is cancelled first. */
static void wait_for_desk(struct tml_desks *desks, struct tml_visit *visit)
{
	pthread_mutex_lock(&desks->lock);
	*link_to(desks, NULL) = visit;
	while (!desks->is_shut && !visit->is_abandoned) {
		visit->desk = free_desk(desks, visit->lane);
		if (visit->desk) {
			visit->desk->visit = visit;
			visit->desk->is_cancelled = false;
			break;
		}
		pthread_cond_wait(&desks->changed, &desks->lock);
	}
	pthread_mutex_unlock(&desks->lock);
}

struct tml_error *tml_desks_enter(struct tml_desks *desks, struct tml_visit *visit)
{
	if (visit->lane == TML_LANE_NONE)
		return NULL;
	wait_for_desk(desks, visit);
	struct tml_desk *desk = visit->desk;
	if (!desk)
		return tml_error_new(TML_ERROR_CANCELLED, "cancelled");
	if (!desk->source) {
		struct tml_options options = desks->options;
		options.monitor = monitor_of(desk);
		TML_TRY(tml_source_open_again(desks->original, &options, &desk->source));
	}
	visit->source = desk->source;
	return NULL;
}

/** The things that are read once, on first need. */
static size_t count_loads(const struct tml_desk *desk)
{
	return desk->kept.count + (desk->source && desk->source->profile);
}

static void vacate(struct tml_desk *desk)
{
	if (count_loads(desk) > desk->load_count) {
		struct tml_desks *desks = desk->desks;
		desks->lacks_load_warning |= desk->visit->lacks_warning;
		tml_vec_each(warning, &desk->visit->warnings.texts)
			desks->lacks_load_warning |= !add_warning(&desks->load_warnings, *warning);
	}
	desk->load_count = count_loads(desk);
	desk->visit = NULL;
	desk->task = (struct tml_desk_task){ 0 };
}

void tml_desks_leave(struct tml_desks *desks, struct tml_visit *visit)
{
	if (visit->lane == TML_LANE_NONE)
		return;
	pthread_mutex_lock(&desks->lock);
	*link_to(desks, visit) = visit->next;
	if (visit->desk)
		vacate(visit->desk);
	pthread_cond_broadcast(&desks->changed);
	pthread_mutex_unlock(&desks->lock);
}

static bool has_hung_up(int fd)
{
	struct pollfd client = { .fd = fd, .events = POLLRDHUP };
	return poll(&client, 1, 0) > 0;
}

void tml_desks_patrol(struct tml_desks *desks)
{
	pthread_mutex_lock(&desks->lock);
	for (struct tml_visit *visit = desks->visits; visit; visit = visit->next) {
		if (visit->is_abandoned || !has_hung_up(visit->client_fd))
			continue;
		visit->is_abandoned = true;
		if (visit->desk && visit->lane == TML_LANE_QUERY)
			visit->desk->is_cancelled = true;
		pthread_cond_broadcast(&desks->changed);
	}
	pthread_mutex_unlock(&desks->lock);
}

void tml_desks_shut(struct tml_desks *desks)
{
	pthread_mutex_lock(&desks->lock);
	desks->is_shut = true;
	for (size_t i = 0; i < desks->count; i++)
		desks->list[i].is_cancelled = true;
	pthread_cond_broadcast(&desks->changed);
	pthread_mutex_unlock(&desks->lock);
}

void tml_desks_repeat_warnings(struct tml_desks *desks, const struct tml_monitor *monitor)
{
	tml_vec_each(warning, &desks->warnings->texts)
		tml_warn(monitor, "%s", warning->data);
	pthread_mutex_lock(&desks->lock);
	tml_vec_each(warning, &desks->load_warnings.texts)
		tml_warn(monitor, "%s", warning->data);
	if (desks->lacks_load_warning)
		tml_warn(monitor, "out of memory, so a warning was lost; start the viewer again");
	pthread_mutex_unlock(&desks->lock);
}

size_t tml_desks_tasks(struct tml_desks *desks, struct tml_desk_task ret[TML_DESK_COUNT])
{
	size_t count = 0;
	pthread_mutex_lock(&desks->lock);
	for (size_t i = 0; i < desks->count; i++) {
		if (*desks->list[i].task.name)
			ret[count++] = desks->list[i].task;
	}
	pthread_mutex_unlock(&desks->lock);
	return count;
}

struct tml_error *tml_desk_keep(struct tml_desk *desk, const struct tml_keeper *keeper, void **ret)
{
	tml_vec_each(kept, &desk->kept) {
		if (kept->keeper == keeper) {
			*ret = kept->value;
			return NULL;
		}
	}
	TML_TRY(keeper->open(desk->source, ret));
	if (tml_vec_push(&desk->kept, (struct kept){ keeper, *ret }))
		return NULL;
	keeper->close(*ret);
	return tml_error_nomem();
}

#include "kernel/spans/open.h"

#include <xxhash.h>

/** Returns 0 if spans of that identity have no such reach. */
static uint64_t chain_key(struct tml_span_identity identity, enum tml_span_reach reach)
{
	const struct tml_emitter *emitter = identity.emitter;
	uint64_t place[] = { reach, 0 };
	if (reach == TML_REACH_THREAD) {
		if (!emitter)
			return 0;
		place[1] = emitter->index;
	} else if (reach == TML_REACH_PROCESS) {
		if (!identity.rule->crosses_threads || !emitter || emitter->pid == TML_UNKNOWN_ID)
			return 0;
		place[1] = (uint32_t)emitter->pid;
	} else if (emitter && !identity.rule->crosses_threads) {
		return 0;
	}
	// Among so few open spans, 63 bits tell any two identities apart.
	return XXH3_64bits_withSeed(place, sizeof(place), identity.hash) | 1;
}

static struct tml_span_stack *stack_of(const struct tml_open_spans *open,
				       const struct tml_emitter *emitter)
{
	return emitter && emitter->index < open->stacks.count ? open->stacks.data[emitter->index]
							      : NULL;
}

static bool make_stack(struct tml_open_spans *open, const struct tml_emitter *emitter)
{
	struct tml_span_stack *stack = tml_arena_alloc(&open->arena, sizeof(*stack));
	if (!stack || !tml_vec_cover(&open->stacks, emitter->index))
		return false;
	TAILQ_INIT(&stack->spans);
	open->stacks.data[emitter->index] = stack;
	return true;
}

static void unchain(struct tml_open_spans *open, struct tml_span *span)
{
	for (enum tml_span_reach reach = 0; reach < TML_REACH_COUNT; reach++) {
		const struct tml_span_chain *link = &span->chains[reach];
		if (link->older)
			link->older->chains[reach].newer = link->newer;
		if (link->newer)
			link->newer->chains[reach].older = link->older;
		else if (link->older)
			tml_map_probe(&open->chains, link->key)->value = (uintptr_t)link->older;
		else if (link->key)
			tml_map_remove(&open->chains, link->key);
	}
}

bool tml_open_spans_add(struct tml_open_spans *open, struct tml_span *span,
			struct tml_span_identity identity)
{
	if (identity.emitter && !stack_of(open, identity.emitter) &&
	    !make_stack(open, identity.emitter))
		return false;
	for (enum tml_span_reach reach = 0; reach < TML_REACH_COUNT; reach++) {
		uint64_t key = chain_key(identity, reach);
		if (!key)
			continue;
		struct tml_span *older = tml_map_get_pointer(&open->chains, key);
		if (!tml_map_set_pointer(&open->chains, key, span)) {
			unchain(open, span);
			return false;
		}
		span->chains[reach] = (struct tml_span_chain){ key, .older = older };
		if (older)
			older->chains[reach].newer = span;
	}
	TAILQ_INSERT_TAIL(&open->all.spans, span, open_link);
	open->all.count++;
	struct tml_span_stack *stack = stack_of(open, identity.emitter);
	if (stack) {
		TAILQ_INSERT_TAIL(&stack->spans, span, thread_link);
		span->depth = stack->count++;
	}
	return true;
}

void tml_open_spans_remove(struct tml_open_spans *open, struct tml_span *span)
{
	unchain(open, span);
	TAILQ_REMOVE(&open->all.spans, span, open_link);
	open->all.count--;
	struct tml_span_stack *stack = stack_of(open, span->begin.emitter);
	if (stack) {
		TAILQ_REMOVE(&stack->spans, span, thread_link);
		stack->count--;
	}
}

struct tml_span *tml_open_spans_match(const struct tml_open_spans *open,
				      struct tml_span_identity identity)
{
	for (enum tml_span_reach reach = 0; reach < TML_REACH_COUNT; reach++) {
		uint64_t key = chain_key(identity, reach);
		struct tml_span *span = key ? tml_map_get_pointer(&open->chains, key) : NULL;
		if (!span)
			continue;
		struct tml_span *rival = span->chains[reach].older;
		if (rival && reach != TML_REACH_THREAD)
			span->has_rivals = rival->has_rivals = true;
		return span;
	}
	return NULL;
}

struct tml_span *tml_open_spans_innermost(const struct tml_open_spans *open,
					  const struct tml_emitter *emitter)
{
	const struct tml_span_stack *stack = stack_of(open, emitter);
	return stack ? TAILQ_LAST(&stack->spans, tml_span_queue) : NULL;
}

void tml_open_spans_deinit(struct tml_open_spans *open)
{
	tml_vec_deinit(&open->stacks);
	tml_map_deinit(&open->chains);
	tml_arena_deinit(&open->arena);
}

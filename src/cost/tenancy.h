/** Who is on each CPU, and so who has a claim on what counters and meters measure meanwhile. */
#pragma once

#include "cost/book.h"
#include "cost/counters.h"

/** The accounts that are no thread's. They are the book's first. */
enum tml_sundry {
	TML_SUNDRY_OUT_OF_RANGE,
	TML_SUNDRY_IDLE, /**< Or, if only some threads are followed, anyone else. */
	TML_SUNDRY_UNKNOWN,
	TML_SUNDRY_UNTRACED, /**< Energy from before or after the trace. */
	TML_SUNDRY_COUNT,
};

/** Zero it, and then call tml_tenancy_init(). Failures are remembered by the book. */
struct tml_tenancy {
	struct tml_book *book;
	const struct tml_cost_measures *set;
	const struct tml_machine *machine;
	struct tml_range range;

	TML_VEC(struct tml_seat *) seats; /**< By CPU. NULL if it is not met yet. */
	uint64_t unmet_count;		  /**< Of CPUs. Nothing tells who is on those. */
	uint64_t busy_count;		  /**< Of CPUs that are not known to be idle. */
	int64_t now_ns;
	TML_VEC(struct tml_meter_gauge) gauges; /**< One for each metered measure. */
};

/** Opens the sundry accounts of the empty @p book. Only time in @p range is charged to others. */
struct tml_error *tml_tenancy_init(struct tml_tenancy *tenancy, struct tml_book *book,
				   const struct tml_cost_measures *set,
				   const struct tml_machine *machine, struct tml_range range);

static inline struct tml_cost_account *tml_sundry(const struct tml_book *book,
						  enum tml_sundry which)
{
	return book->accounts.data[which];
}

/** From now on @p cpu works for @p account, or for someone unknown if that is NULL. */
void tml_tenancy_seat(struct tml_tenancy *tenancy, int32_t cpu, struct tml_cost_account *account);

/** Whoever was taken to be on @p cpu was not. */
void tml_tenancy_disown(struct tml_tenancy *tenancy, int32_t cpu);

/** Makes the claims that @p account has up to now, as its stint is about to end. */
void tml_tenancy_catch_up(struct tml_tenancy *tenancy, const struct tml_cost_account *account);

/** Charges an increase of a CPU's total. */
void tml_tenancy_charge_cpu(struct tml_tenancy *tenancy, const struct tml_increase *increase);

/** Charges a sample of the thread that has @p account. */
void tml_tenancy_charge_sample(struct tml_tenancy *tenancy, struct tml_cost_account *account,
			       const struct tml_increase *increase);

/** The account for an amount that lies at one instant: @p account, unless that is out of range. */
struct tml_cost_account *tml_tenancy_payer(const struct tml_tenancy *tenancy,
					   struct tml_cost_account *account, int64_t time_ns);

/** Settles or cancels every claim on CPUs and meters, at the end of the trace. */
void tml_tenancy_finish(struct tml_tenancy *tenancy);

void tml_tenancy_deinit(struct tml_tenancy *tenancy);

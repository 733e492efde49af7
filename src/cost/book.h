/**
 * Accounts, and claims on amounts that are not known yet. A counter tells what it counted only when
 * it is next read, and by then spans may have ended. So a thread's life is cut into *stints* at
 * each begin and end. A stint claims by time, and is posted to its account, in order, once its
 * claims are settled. A span costs what its account gained between its two cuts. Amounts are whole
 * numbers, and every division hands out its remainder, so nothing is lost to rounding.
 */
#pragma once

#include "kernel/spans/span.h"

struct tml_stint;

/** A zeroed one is empty. Release it with tml_vec_deinit(). */
struct tml_claims {
	struct tml_claim {
		struct tml_stint *stint;
		uint64_t weight;
	} * data;
	size_t count, capacity;
};

/** What a thread has of one measure. */
struct tml_balance {
	__int128 total;
	uint64_t doubts;	  /**< How many of its stints may have cost more. */
	int64_t read_ns;	  /**< When its own counter was last read, or TML_NO_TIME. */
	struct tml_claims claims; /**< On that counter's next reading. */
};

struct tml_cost_account {
	int32_t tid, pid;
	uint32_t comm; /**< Interned by the span pass. */
	int64_t born_ns, process_born_ns;
	struct tml_stint *oldest, *current;
	struct tml_seat *seat;	       /**< The CPU that a thread is on, or NULL. See tenancy.h. */
	struct tml_balance balances[]; /**< By measure. */
};

/** A span's `note`. */
struct tml_bill {
	struct tml_cost_account *account;
	struct tml_stint *sequel; /**< Set aside for its end, which then cannot fail. */
	struct tml_bill_line {
		__int128 total;
		__int128 self;	 /**< While no span that began later was open on its thread. */
		uint64_t doubts; /**< Unless it is 0, `total` is too low. */
	} lines[];		 /**< By measure. */
};

/** Set the first members, and zero the rest. Like a tml_buf, it remembers failure. */
struct tml_book {
	size_t measure_count;
	void *context;
	/** The span's bill is final. Both are destroyed when it returns. */
	void (*on_bill)(void *context, const struct tml_span *span, const struct tml_bill *bill);

	TML_VEC(struct tml_cost_account *) accounts; /**< In order of opening. */
	bool failed;
};

/** Returns NULL if memory is short. */
struct tml_cost_account *tml_book_open_account(struct tml_book *book);

/** These three act on the account's current stint. */
void tml_book_charge(struct tml_cost_account *account, size_t measure, __int128 amount);
void tml_book_doubt(struct tml_cost_account *account, size_t measure);
void tml_book_claim(struct tml_book *book, struct tml_cost_account *account, size_t measure,
		    struct tml_claims *claims, uint64_t weight);

/** Shares all of @p amount among @p claims, which must not be empty, and empties them. */
void tml_book_settle(struct tml_book *book, size_t measure, struct tml_claims *claims,
		     __int128 amount);

/** Empties @p claims, which get nothing and are in doubt. */
void tml_book_cancel(struct tml_book *book, size_t measure, struct tml_claims *claims);

/** Gives @p span a bill, which its account's stints are charged to from now on. */
void tml_book_begin_span(struct tml_book *book, struct tml_cost_account *account,
			 struct tml_span *span);

/**
 * Takes over @p span, which has a bill.
 * @param outer The span that is now the innermost on its thread, or NULL.
 */
void tml_book_end_span(struct tml_book *book, struct tml_span *span, const struct tml_span *outer);

/** Posts the last stints. No span may be open, and no claim unsettled but the accounts' own. */
void tml_book_close(struct tml_book *book);

/** For a span that never ends. Accepts NULL. */
void tml_bill_destroy(struct tml_bill *bill);

void tml_book_deinit(struct tml_book *book);

/** The part of @p amount that goes with @p part of @p whole, rounded down. */
__int128 tml_portion_of(__int128 amount, unsigned __int128 part, unsigned __int128 whole);

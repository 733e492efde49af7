#include "cost/book.h"

struct tml_stint {
	struct tml_cost_account *account;
	struct tml_stint *next;
	size_t claim_count;
	struct tml_bill *innermost; // or NULL
	// What ends it, unless it is the last: the begin of a span, or the end of one.
	struct tml_bill *begun;
	struct tml_span *ended;
	struct share {
		__int128 amount;
		size_t claim; // where its latest claim may still be
		bool is_doubtful;
	} shares[];
};

static struct tml_stint *new_stint(struct tml_book *book, struct tml_cost_account *account)
{
	struct tml_stint *stint =
		calloc(1, sizeof(*stint) + book->measure_count * sizeof(*stint->shares));
	book->failed |= !stint;
	if (stint)
		stint->account = account;
	return stint;
}

struct tml_cost_account *tml_book_open_account(struct tml_book *book)
{
	struct tml_cost_account *account =
		calloc(1, sizeof(*account) + book->measure_count * sizeof(*account->balances));
	struct tml_stint *stint = account ? new_stint(book, account) : NULL;
	if (!stint || !tml_vec_push(&book->accounts, account)) {
		free(stint);
		free(account);
		book->failed = true;
		return NULL;
	}
	*account = (struct tml_cost_account){ TML_UNKNOWN_ID,  TML_UNKNOWN_ID, 0,
					      TML_NO_TIME,     TML_NO_TIME,    stint,
					      .current = stint };
	for (size_t i = 0; i < book->measure_count; i++)
		account->balances[i].read_ns = TML_NO_TIME;
	return account;
}

void tml_book_charge(struct tml_cost_account *account, size_t measure, __int128 amount)
{
	account->current->shares[measure].amount += amount;
}

void tml_book_doubt(struct tml_cost_account *account, size_t measure)
{
	account->current->shares[measure].is_doubtful = true;
}

void tml_book_claim(struct tml_book *book, struct tml_cost_account *account, size_t measure,
		    struct tml_claims *claims, uint64_t weight)
{
	struct tml_stint *stint = account->current;
	size_t *index = &stint->shares[measure].claim;
	if (!weight)
		return;
	if (*index >= claims->count || claims->data[*index].stint != stint)
		*index = claims->count - 1;
	if (claims->count && claims->data[*index].stint == stint &&
	    weight <= UINT64_MAX - claims->data[*index].weight) {
		claims->data[*index].weight += weight;
	} else if (tml_vec_push(claims, (struct tml_claim){ stint, weight })) {
		*index = claims->count - 1;
		stint->claim_count++;
	} else {
		book->failed = true;
	}
}

void tml_bill_destroy(struct tml_bill *bill)
{
	if (bill)
		free(bill->sequel);
	free(bill);
}

static void destroy_span(struct tml_span *span)
{
	tml_bill_destroy(span->note);
	tml_span_destroy(span);
}

static void post(const struct tml_book *book, struct tml_stint *stint)
{
	struct tml_bill *cut = stint->ended ? stint->ended->note : stint->begun;
	for (size_t i = 0; i < book->measure_count; i++) {
		struct tml_balance *balance = &stint->account->balances[i];
		balance->total += stint->shares[i].amount;
		balance->doubts += stint->shares[i].is_doubtful;
		if (stint->innermost)
			stint->innermost->lines[i].self += stint->shares[i].amount;
		// At its begin this notes the balance, and at its end it leaves the gain.
		if (cut) {
			cut->lines[i].total = balance->total - cut->lines[i].total;
			cut->lines[i].doubts = balance->doubts - cut->lines[i].doubts;
		}
	}
	if (stint->ended) {
		book->on_bill(book->context, stint->ended, cut);
		destroy_span(stint->ended);
	}
}

static void post_settled(const struct tml_book *book, struct tml_cost_account *account)
{
	while (account->oldest != account->current && !account->oldest->claim_count) {
		struct tml_stint *stint = account->oldest;
		account->oldest = stint->next;
		post(book, stint);
		free(stint);
	}
}

static void release(const struct tml_book *book, struct tml_stint *stint)
{
	stint->claim_count--;
	post_settled(book, stint->account);
}

__int128 tml_portion_of(__int128 amount, unsigned __int128 part, unsigned __int128 whole)
{
	if (!whole || part == whole)
		return amount;
	for (; whole > UINT64_MAX; whole >>= 1) // so that the last product fits
		part >>= 1;
	unsigned __int128 all = (unsigned __int128)amount;
	return (__int128)(all / whole * part + all % whole * part / whole);
}

void tml_book_settle(struct tml_book *book, size_t measure, struct tml_claims *claims,
		     __int128 amount)
{
	unsigned __int128 weight_left = 0;
	tml_vec_each(claim, claims)
		weight_left += claim->weight;
	tml_vec_each(claim, claims) {
		__int128 portion = tml_portion_of(amount, claim->weight, weight_left);
		claim->stint->shares[measure].amount += portion;
		amount -= portion;
		weight_left -= claim->weight;
		release(book, claim->stint);
	}
	claims->count = 0;
}

void tml_book_cancel(struct tml_book *book, size_t measure, struct tml_claims *claims)
{
	tml_vec_each(claim, claims) {
		claim->stint->shares[measure].is_doubtful = true;
		release(book, claim->stint);
	}
	claims->count = 0;
}

static void append(const struct tml_book *book, struct tml_stint *stint)
{
	struct tml_cost_account *account = stint->account;
	account->current->next = stint;
	account->current = stint;
	post_settled(book, account);
}

void tml_book_begin_span(struct tml_book *book, struct tml_cost_account *account,
			 struct tml_span *span)
{
	struct tml_bill *bill =
		calloc(1, sizeof(*bill) + book->measure_count * sizeof(*bill->lines));
	struct tml_stint *stint =
		bill && (bill->sequel = new_stint(book, account)) ? new_stint(book, account) : NULL;
	if (!stint) {
		tml_bill_destroy(bill);
		book->failed = true;
		return;
	}
	bill->account = account;
	span->note = account->current->begun = stint->innermost = bill;
	append(book, stint);
}

void tml_book_end_span(struct tml_book *book, struct tml_span *span, const struct tml_span *outer)
{
	struct tml_bill *bill = span->note, *outer_bill = outer ? outer->note : NULL;
	struct tml_cost_account *account = bill->account;
	struct tml_stint *stint = TML_TAKE(bill->sequel);
	struct tml_bill *innermost = account->current->innermost;
	if (innermost != bill)
		stint->innermost = innermost;
	else if (outer_bill && outer_bill->account == account)
		stint->innermost = outer_bill;
	account->current->ended = span;
	append(book, stint);
}

void tml_book_close(struct tml_book *book)
{
	tml_vec_each(account, &book->accounts) {
		for (size_t i = 0; i < book->measure_count; i++)
			tml_book_cancel(book, i, &(*account)->balances[i].claims);
		post(book, (*account)->current);
	}
}

void tml_book_deinit(struct tml_book *book)
{
	tml_vec_each(account, &book->accounts) {
		for (struct tml_stint *stint, *next = (*account)->oldest; (stint = next);) {
			next = stint->next;
			if (stint->ended)
				destroy_span(stint->ended);
			free(stint);
		}
		for (size_t i = 0; i < book->measure_count; i++)
			tml_vec_deinit(&(*account)->balances[i].claims);
		free(*account);
	}
	tml_vec_deinit(&book->accounts);
}

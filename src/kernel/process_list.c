#include "kernel/process_list.h"

#include "kernel/transitions.h"

struct key {
	int64_t born_ns;
	int32_t pid;
	uint32_t name; // only if the PID is not known
};

uint32_t tml_process_list_number(struct tml_process_list *list, struct tml_machine *machine,
				 int32_t pid, uint32_t name)
{
	if (pid == TML_UNKNOWN_ID && !name)
		return 0;
	const struct tml_thread *leader = tml_machine_thread(machine, pid);
	const struct key key = { leader ? leader->process_born_ns : TML_NO_TIME, pid,
				 pid == TML_UNKNOWN_ID ? name : 0 };
	uint32_t number = tml_intern_add(&list->keys, TML_BYTES_OF(key));
	if (!tml_machine_ensure(machine, number && tml_vec_cover(&list->names, number)))
		return 0;
	if (!list->names.data[number])
		list->names.data[number] = name;
	return number;
}

void tml_process_list_note_end(struct tml_process_list *list, const struct tml_thread *thread)
{
	const struct key key = { thread->process_born_ns, .pid = thread->handle };
	uint32_t number = tml_intern_find(&list->keys, TML_BYTES_OF(key));
	if (number && number < list->names.count && thread->name)
		list->names.data[number] = thread->name;
}

void tml_process_list_deinit(struct tml_process_list *list)
{
	tml_intern_deinit(&list->keys);
	tml_vec_deinit(&list->names);
}

struct tml_cell *tml_process_list_cells(const struct tml_process_list *list,
					const struct tml_machine *machine, uint32_t number,
					struct tml_cell *cells)
{
	static const struct key unknown = { TML_NO_TIME, .pid = TML_UNKNOWN_ID };
	const struct key *key = number ? tml_intern_record(&list->keys, number) : &unknown;
	uint32_t name = number ? list->names.data[number] : 0;
	*cells++ = tml_cell_if(key->pid != TML_UNKNOWN_ID, tml_cell_int(key->pid));
	*cells++ = tml_cell_if(name, tml_cell_text(tml_machine_name(machine, name)));
	*cells++ = tml_cell_time(key->born_ns);
	return cells;
}

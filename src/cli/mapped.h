/** What happens when a file shrinks that is mapped into memory, as libdw maps binaries. */
#pragma once

/** From now on that ends the process with a message that names the file, and not with SIGBUS. */
void tml_guard_mapped_files(void);

/** The rate of x86's time-stamp counter, which the kernel does not publish. */
#pragma once

/** Times it for a millisecond or so. 0 on a machine that has none. */
double tml_tsc_hertz(void);

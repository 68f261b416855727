/* Signals are only noted, so that the program can stop its children and remove its files. */
#pragma once

void interrupt_install(void);
/* The signal that asked the program to end, or 0. */
int interrupt_signal(void);
/* Readable after any such signal, and when a child ends. -1 before interrupt_install. */
int interrupt_descriptor(void);
/* If a signal came, passes it to every descendant and waits until all have ended. */
void interrupt_stop_children(void);
/* If a signal came, dies of it. */
void interrupt_finish(void);

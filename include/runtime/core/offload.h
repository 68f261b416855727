#pragma once

/* Lets the modules in clang's new offload format arrive, if this binary has any. */
void offload_arrive(void);

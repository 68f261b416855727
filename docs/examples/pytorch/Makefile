# rdclink run make
libcounter.so: counter.cu
	nvcc -shared -rdc=true -arch=sm_90 -Xcompiler -fPIC $< -o $@

CLANG = clang++
CUDA = /usr/local/cuda
CUDAFLAGS = --cuda-path=$(CUDA) --offload-arch=sm_90 -fgpu-rdc --offload-new-driver -O2 -fPIC
LINK = rdclink wrap $(CLANG) -L. -Wl,-rpath,'$$ORIGIN'
VPATH = ../sources

run: main.cpp libconsumer.so
	$(LINK) $< -lconsumer -o $@

libconsumer.so: consumer.o libprovider.so
	$(LINK) -shared $< -lprovider -o $@

libprovider.so: provider.o
	$(LINK) -shared $< -o $@

%.o: %.cu
	$(CLANG) $(CUDAFLAGS) -c $< -o $@

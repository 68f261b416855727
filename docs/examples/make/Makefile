CXX = rdclink wrap g++
NVCCFLAGS = -arch=sm_90 -Xcompiler -fPIC
LDFLAGS = -L. -Wl,-rpath,'$$ORIGIN'
VPATH = ../sources

run: main.o libconsumer.so
	$(CXX) $(LDFLAGS) main.o -lconsumer -o $@

libconsumer.so: consumer.o libprovider.so
	$(CXX) $(LDFLAGS) -shared consumer.o -lprovider -o $@

libprovider.so: provider.o
	$(CXX) $(LDFLAGS) -shared provider.o -o $@

%.o: %.cu
	nvcc $(NVCCFLAGS) -dc $< -o $@

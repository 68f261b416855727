# rdclink run make NVSHMEM_HOME=...
NVSHMEM = -L$(NVSHMEM_HOME)/lib -Wl,-rpath,$(NVSHMEM_HOME)/lib -lnvshmem_device -l:libnvshmem_host.so.3

run: main.cpp libleft.so libright.so
	$(CXX) main.cpp -L. -lleft -lright -Wl,-rpath,'$$ORIGIN' -o $@

lib%.so: %.o
	$(CXX) -shared $< $(NVSHMEM) -o $@

%.o: %.cu
	nvcc -dc -arch=sm_90 -Xcompiler -fPIC -I$(NVSHMEM_HOME)/include $< -o $@

.SECONDARY:

find_package(OpenCL REQUIRED)
pointcl_test(runtime SOURCES context_test.cpp interop_test.cpp program_cache_test.cpp
  LIBRARIES pointcl::pointcl pointcl_reference OpenCL::OpenCL)
pointcl_test(faults SOURCES failing_driver.cpp faults_test.cpp LIBRARIES pointcl::survey OpenCL::OpenCL ${CMAKE_DL_LIBS})

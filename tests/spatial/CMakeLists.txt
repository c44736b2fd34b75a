pointcl_test(spatial SOURCES density_test.cpp judge_test.cpp knn_test.cpp morton_test.cpp radius_test.cpp
  LIBRARIES pointcl::pointcl pointcl::io pointcl_reference)

target_sources(pointcl_io PRIVATE pose_file.cpp pose_text.cpp rigid.cpp)

foreach(case Programs FashionMnist Demo)
    add_test(NAME examples_${case}
        COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run_examples.py
                --build ${PROJECT_BINARY_DIR} ${case})
    set_tests_properties(examples_${case} PROPERTIES
        LABELS examples COST 5 TIMEOUT 600 ENVIRONMENT ${ONE_BLAS_THREAD})
endforeach()

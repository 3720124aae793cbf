from voiced.tuning import tune_libraries

tune_libraries()

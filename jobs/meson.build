subdir('calibrate')
subdir('plan')
subdir('report/page')

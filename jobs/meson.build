subdir('calibrate')
subdir('files')
subdir('plan')
subdir('report')

function task = getCurrentTask()
    task.ID = str2double(getenv('DOUBLE_WORKER'));
end

function count = gpuDeviceCount()
    count = max(0, str2double(getenv('DOUBLE_GPUS')));
end

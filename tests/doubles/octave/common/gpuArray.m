function array = gpuArray(array)
    if gpuDeviceCount() == 0
        error('parallel:gpu:device:NoDevice', 'Unable to find a supported GPU device.');
    end
end

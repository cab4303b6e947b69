function roost_gpu()
    % Never called. It has mcc include what the dispatcher reaches through feval, in an app that has use for a GPU.
    %#function gpurng gpuDeviceCount
end

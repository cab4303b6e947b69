function n = locked_count()
    persistent calls
    mlock();
    calls = [calls 1];
    n = numel(calls);
end

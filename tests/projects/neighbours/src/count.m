function n = count()
    persistent calls
    calls = [calls 1];
    n = numel(calls);
end

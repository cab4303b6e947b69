classdef Counter
    methods (Static)
        function n = next()
            persistent calls
            calls = [calls 1];
            n = numel(calls);
        end
    end
end

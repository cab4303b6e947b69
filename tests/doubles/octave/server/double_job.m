classdef double_job < handle
    properties
        ID
        outputs
    end
    methods
        function ended = wait(~, ~, ~)
            ended = true;
        end
        function outputs = fetchOutputs(job)
            outputs = job.outputs;
        end
        function delete(~)
        end
    end
end

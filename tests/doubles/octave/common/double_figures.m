classdef double_figures
    % Handles of figures, which draw nothing. DOUBLE_FIGURES has a letter for each: open, hidden handle, or deleted.
    properties
        numbers
    end
    methods
        function handles = double_figures(numbers)
            handles.numbers = numbers;
        end
        function answer = isempty(handles)
            answer = isempty(handles.numbers);
        end
        function delete(handles)
            states = getenv('DOUBLE_FIGURES');
            states(handles.numbers) = 'd';
            setenv('DOUBLE_FIGURES', states);
        end
    end
end
